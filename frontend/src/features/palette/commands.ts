import {
  BookOpenText,
  Bot,
  Boxes,
  Command as CommandIcon,
  FlaskConical,
  FolderPlus,
  Keyboard,
  type LucideIcon,
  NotebookPen,
  PanelLeft,
  PanelRight,
  Plus,
  Search,
  SlidersHorizontal,
  SquarePen,
  TextCursor,
  Upload,
  Users,
} from "lucide-react";
import { importConversationFile, openConversationDialog } from "../../state/conversationActions";
import { focusComposer } from "../../state/draft";
import { type Side, toggleSidebar, useLayout } from "../../state/layout";
import { startNewChat } from "../../state/navigation";
import { openScreen, type Screen, setPaletteOpen, useScreen } from "../../state/screens";
import { closeAllDialogs } from "../../ui/Dialog";

export interface Command {
  label: string;
  icon: LucideIcon;
  /** "Mod" is Command on a Mac, and Control elsewhere. */
  keys?: string[];
  isOwnerOnly?: boolean;
  /** Reports whether the dialog that the command opens is open. The command then closes it. */
  isOpen?: () => boolean;
  run: () => void;
}

export const isMac = /Mac|iPhone|iPad/.test(navigator.userAgent);

export const paletteShortcut = { label: "Command palette", icon: CommandIcon, keys: ["Mod", "K"] };

function createScreenCommand(label: string, icon: LucideIcon, screen: Screen, options?: Partial<Command>): Command {
  return { label, icon, run: () => openScreen(screen), ...options };
}

function createSidebarCommand(side: Side, label: string, icon: LucideIcon, key: string): Command {
  const isOpen = () => useLayout.getState().drawer === side;
  return { label, icon, keys: ["Mod", key], isOpen, run: () => toggleSidebar(side) };
}

const ownerOnly = { isOwnerOnly: true };

export const commands: Command[] = [
  { label: "New chat", icon: SquarePen, keys: ["Mod", "Shift", "O"], run: startNewChat },
  { label: "Write a message", icon: TextCursor, keys: ["Mod", "I"], run: focusComposer },
  { label: "Conversation settings", icon: SlidersHorizontal, run: () => openConversationDialog({ type: "settings" }) },
  { label: "Import a conversation", icon: Upload, run: importConversationFile },
  createScreenCommand("Add an MCP server", Plus, { name: "add-server" }, ownerOnly),
  createScreenCommand("Add a folder", FolderPlus, { name: "gallery-server", id: "files" }, ownerOnly),
  createScreenCommand("Set up web search", Search, { name: "gallery-server", id: "search" }, ownerOnly),
  createScreenCommand("Open the tool tester", FlaskConical, { name: "tool-tester" }, ownerOnly),
  createScreenCommand("Manage models", Boxes, { name: "models" }),
  createScreenCommand("Manage assistants", Bot, { name: "assistants" }),
  createScreenCommand("Manage memories", NotebookPen, { name: "memories" }),
  createScreenCommand("List skills", BookOpenText, { name: "skills" }),
  createScreenCommand("Manage people", Users, { name: "users" }, ownerOnly),
  createSidebarCommand("left", "Toggle the tools sidebar", PanelLeft, "B"),
  createSidebarCommand("right", "Toggle the reasoning sidebar", PanelRight, "."),
  {
    ...createScreenCommand("Keyboard shortcuts", Keyboard, { name: "shortcuts" }),
    keys: ["Mod", "/"],
    isOpen: () => useScreen.getState().screen?.name === "shortcuts",
  },
];

/** Closes the open dialogs, which make the page inert, and runs `command` unless one of them has unsaved input. */
export function runCommand(command: Command): void {
  const wasOpen = command.isOpen?.();
  if (closeAllDialogs() && !wasOpen) command.run();
}

function matchesShortcut(event: KeyboardEvent, keys: string[] = []): boolean {
  const key = keys.at(-1);
  // Some keyboard layouts need Shift to type punctuation, so Shift is compared only for letters.
  const isLetter = /[A-Z]/.test(key ?? "");
  return event.key.toUpperCase() === key && (!isLetter || event.shiftKey === keys.includes("Shift"));
}

export function handleShortcut(event: KeyboardEvent): void {
  if (!(isMac ? event.metaKey : event.ctrlKey) || event.altKey || event.isComposing) return;
  const command = commands.find(({ keys }) => matchesShortcut(event, keys));
  if (!command && !matchesShortcut(event, paletteShortcut.keys)) return;
  event.preventDefault();
  if (command) runCommand(command);
  else setPaletteOpen(!useScreen.getState().isPaletteOpen);
}
