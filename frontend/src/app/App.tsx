import "./App.css";
import { SquarePen } from "lucide-react";
import { useEffect } from "react";
import { flushSync } from "react-dom";
import { ChatPane } from "../features/chat/ChatPane";
import { ConversationDialogs } from "../features/conversations/ConversationDialogs";
import { ConversationList } from "../features/conversations/ConversationList";
import { VersionWarning } from "../features/models/VersionWarning";
import { ToolsPanel } from "../features/tools/ToolsPanel";
import { watchAccount } from "../state/account";
import { watchAssistants } from "../state/assistants";
import { focusComposer } from "../state/draft";
import { closeDrawer } from "../state/layout";
import { useSetupError, watchModels } from "../state/models";
import { startNewChat } from "../state/navigation";
import { watchServers } from "../state/servers";
import { IconButton } from "../ui/Button";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { lazyComponent } from "../ui/lazyComponent";
import { Toasts } from "../ui/Toasts";
import { AccountMenu } from "./AccountMenu";
import { paneFallback, RenderErrorDialog } from "./RenderErrorDialog";
import { ScreenOutlet } from "./ScreenOutlet";
import { Sidebar } from "./Sidebar";
import { StatusBar } from "./StatusBar";
import { TopBar } from "./TopBar";

const FirstRun = lazyComponent(() => import("../features/models/FirstRun"));
const ReasoningPanel = lazyComponent(() => import("../features/reasoning/ReasoningPanel"));

function MainPane() {
  const setupError = useSetupError();
  useEffect(() => {
    // On a touch screen, the focus would open the keyboard over the page.
    if (!matchMedia("(pointer: coarse)").matches) focusComposer();
  }, []);
  return <ChatPane setup={setupError && <FirstRun setupError={setupError} />} />;
}

function handleNewChat(): void {
  // The composer is inert while a drawer is open, and could not receive the focus.
  flushSync(closeDrawer);
  startNewChat();
}

const brand = (
  <>
    <img src="/icon.svg" alt="" width={20} height={20} />
    <span className="truncate">MCP Ollama Studio</span>
  </>
);

export function App() {
  useEffect(watchAccount, []);
  useEffect(watchAssistants, []);
  useEffect(watchServers, []);
  useEffect(watchModels, []);
  return (
    <div className="app">
      <Sidebar
        side="left"
        label="Conversations and tools"
        heading={brand}
        action={
          <>
            <AccountMenu />
            <IconButton icon={SquarePen} label="New chat" onClick={handleNewChat} />
          </>
        }
      >
        <div className="pane sidebar-conversations">
          <ConversationList onNavigate={closeDrawer} />
        </div>
        <ToolsPanel />
      </Sidebar>
      <div className="pane grow">
        <TopBar />
        <main className="pane grow">
          <ErrorBoundary fallback={paneFallback}>
            <VersionWarning />
            <MainPane />
          </ErrorBoundary>
        </main>
        <StatusBar />
      </div>
      <Sidebar side="right" label="Reasoning" heading="Reasoning">
        <ReasoningPanel />
      </Sidebar>
      <ErrorBoundary>
        <ConversationDialogs />
      </ErrorBoundary>
      <ScreenOutlet />
      <RenderErrorDialog />
      <Toasts />
    </div>
  );
}
