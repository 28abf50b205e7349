import { create } from "zustand";
import { api, asRawBody } from "../api/client";
import { getErrorMessage } from "../api/errors";
import { openFilePicker, saveFile, toFileName } from "../ui/files";
import { formatCount } from "../ui/format";
import { toast, toastError } from "../ui/toast";
import type { ConversationSummary } from "./apiTypes";
import { broadcastChange } from "./changes";
import { getLeafId, useChat } from "./chat";
import { deleteDraft, getDraftKey } from "./draft";
import { openConversation, startNewChat } from "./navigation";

export type ConversationReference = Pick<ConversationSummary, "id" | "title" | "pinned">;

export interface ImportReport {
  importedCount: number;
  skipped: { title: string; reason: string }[];
}

type ConversationDialog =
  | { type: "settings" | "create-assistant" }
  | ({ type: "rename" | "delete" } & ConversationReference)
  | ({ type: "import-report" } & ImportReport);

export const useConversationDialog = create<{ dialog?: ConversationDialog }>(() => ({}));

export function openConversationDialog(dialog: ConversationDialog): void {
  useConversationDialog.setState({ dialog });
}

export function closeConversationDialog(): void {
  useConversationDialog.setState({ dialog: undefined });
}

export function getTitle({ title }: { title: string }): string {
  return title || "New chat";
}

export async function updateConversation(id: string, body: { title?: string; pinned?: boolean }): Promise<void> {
  const { title, pinned } = await api.patch("/conversations/{id}", { params: { path: { id } }, body });
  if (useChat.getState().id === id) useChat.setState({ title, isPinned: Boolean(pinned) });
  broadcastChange(id);
}

export async function deleteConversation(id: string): Promise<void> {
  await api.delete("/conversations/{id}", { params: { path: { id } } });
  if (useChat.getState().id === id) startNewChat();
  deleteDraft(getDraftKey(id));
  broadcastChange(id);
}

/** Downloads an export. The Markdown export of the open conversation contains the displayed branch. */
export async function exportConversation(conversation: ConversationReference, format: "json" | "markdown") {
  const chat = useChat.getState();
  const runId = format === "markdown" && chat.id === conversation.id ? getLeafId(chat) : undefined;
  const params = { path: { id: conversation.id }, query: { format, run_id: runId } };
  const file = await api.get("/conversations/{id}/export", { params, parseAs: "blob" });
  saveFile(file, toFileName(getTitle(conversation), format === "json" ? ".json" : ".md"));
}

/** Prompts for an export of the studio, Open WebUI or ChatGPT, imports it, and opens its first conversation. */
export async function importConversationFile(): Promise<void> {
  const [file] = await openFilePicker({ accept: ".json,.zip" });
  if (!file) return;
  try {
    const imported = await api.post("/conversations/import", { body: asRawBody(file) });
    const { imported_count: importedCount, skipped = [] } = imported;
    broadcastChange(imported.id);
    openConversation(imported.id);
    if (skipped.length > 0) openConversationDialog({ type: "import-report", importedCount, skipped });
    else
      toast(`Imported ${importedCount > 1 ? formatCount(importedCount, "conversation") : `“${getTitle(imported)}”`}.`);
  } catch (error) {
    const cause = file.name.endsWith(".md") ? "Only the JSON export can be imported." : getErrorMessage(error);
    toastError(new Error(`${file.name}: ${cause}`));
  }
}
