import { Undo2 } from "lucide-react";
import { useCallback } from "react";
import { api } from "../../api/client";
import { isJsonObject } from "../../api/json";
import { useAccount, useCanAdminister } from "../../state/account";
import type { ToolCallResult } from "../../state/apiTypes";
import { useServers } from "../../state/servers";
import { Button } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { useAction } from "../../ui/useAction";
import { useResource } from "../../ui/useResource";

/** What the built-in Files server reports about each change that it makes. */
export interface FileChange {
  id: string;
  operation: string;
  path: string;
  diff: string;
}

const operationLabels: Record<string, string> = { create: "Created", copy: "Copied", move: "Moved" };
const statusLabels: Record<string, string> = { undone: "Undone", expired: "Can no longer be undone" };

/** Returns the change in a result, if the built-in Files server made it. */
export function useFileChange(
  serverName: string | undefined,
  result: ToolCallResult | undefined,
): FileChange | undefined {
  const isFilesServer = useServers(
    ({ servers }) => servers?.find(({ name }) => name === serverName)?.builtin === "files",
  );
  const change = result?.structured?.change;
  return isFilesServer && isJsonObject(change) ? (change as unknown as FileChange) : undefined;
}

/** Calls one of the Files server's tools for a change, and returns the text of the result. */
async function callChangeTool(serverName: string, tool: string, changeId: string): Promise<string | undefined> {
  const params = { path: { name: serverName } };
  const body = { tool, arguments: { id: changeId } };
  const { result } = await api.post("/mcp/servers/{name}/call", { params, body });
  if (result?.is_error) throw new Error(result.text);
  return result?.text;
}

export function UndoBar({ serverName, change }: { serverName: string; change: FileChange }) {
  const canAdminister = useCanAdminister();
  const isOwner = useAccount(({ user }) => user?.is_owner ?? false);
  const loadStatus = useCallback(
    async () => (isOwner ? callChangeTool(serverName, "get_change_status", change.id) : undefined),
    [isOwner, serverName, change.id],
  );
  const status = useResource(loadStatus);
  const { busy, error, run } = useAction();
  // Only the owner can read the status. Without it the button stays, and the server validates the request.
  const isStatusUnavailable = !isOwner || (status.data === undefined && status.error !== undefined);
  const canUndo = canAdminister && (isStatusUnavailable || status.data === "undoable");
  const undoChange = () => callChangeTool(serverName, "undo_change", change.id).finally(status.reload);

  return (
    <div className="tool-section undo-bar">
      <div className="row">
        <span className="muted truncate grow" title={change.path}>
          {operationLabels[change.operation] ?? "Changed"} {change.path}
        </span>
        <span role="status">{statusLabels[status.data ?? ""]}</span>
        {canUndo && (
          <Button
            size="sm"
            icon={Undo2}
            aria-label={`Undo the change to ${change.path}`}
            busy={busy}
            onClick={() => run(undoChange)}
          >
            Undo
          </Button>
        )}
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
    </div>
  );
}
