import { LogOut, type LucideIcon, Pencil, Power, RotateCw, Trash2 } from "lucide-react";
import { api } from "../../api/client";
import { openScreen } from "../../state/screens";
import { refreshServers, type Server } from "../../state/servers";
import { toast, toastError } from "../../ui/toast";

interface ServerAction {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  run: () => void;
}

async function restartServer({ name, label }: Server): Promise<void> {
  const { state, detail } = await api.post("/mcp/servers/{name}/restart", { params: { path: { name } } });
  if (state === "ready") toast(`Restarted ${label}.`);
  else if (state === "starting") toast(`${label} is still starting.`, "neutral");
  else toast(`${label} did not start: ${detail}`, "danger");
}

async function signOutOfServer({ name, label }: Server): Promise<void> {
  await api.delete("/mcp/servers/{name}/oauth", { params: { path: { name } } });
  toast(`Signed out of ${label}.`);
}

async function toggleServer({ name, label, enabled }: Server): Promise<void> {
  await api.patch("/mcp/servers/{name}", { params: { path: { name } }, body: { enabled: !enabled } });
  toast(`${enabled ? "Disabled" : "Enabled"} ${label}.`);
}

/** Returns the owner's actions on a server, for its menu and for its screen. */
export function getServerActions(server: Server): ServerAction[] {
  const { name, enabled } = server;
  const bindAction = (action: (server: Server) => Promise<void>) => () =>
    action(server).then(refreshServers, toastError);
  return [
    { label: "Edit", icon: Pencil, run: () => openScreen({ name: "edit-server", server: name }) },
    ...(enabled ? [{ label: "Restart", icon: RotateCw, run: bindAction(restartServer) }] : []),
    ...(server.signed_in ? [{ label: "Sign out", icon: LogOut, run: bindAction(signOutOfServer) }] : []),
    { label: enabled ? "Disable" : "Enable", icon: Power, run: bindAction(toggleServer) },
    { label: "Remove", icon: Trash2, danger: true, run: () => openScreen({ name: "remove-server", server: name }) },
  ];
}
