import "./conversations.css";
import { CircleDashed, Hand, MessagesSquare, Search, SearchX, Upload } from "lucide-react";
import { type MouseEvent, useEffect } from "react";
import type { ConversationSummary } from "../../state/apiTypes";
import { subscribeToAllTabs } from "../../state/changes";
import { useChat } from "../../state/chat";
import { getTitle, importConversationFile } from "../../state/conversationActions";
import {
  getAllItems,
  getPeriodLabel,
  loadNextPage,
  reloadList,
  setSearchQuery,
  useConversationList,
} from "../../state/conversationList";
import { getConversationPath, openConversation } from "../../state/navigation";
import { Button, IconButton } from "../../ui/Button";
import { EmptyState, Notice } from "../../ui/Notice";
import { ConversationMenu } from "./ConversationMenu";

interface ConversationListProps {
  /** Called when the user opens a conversation, so that a drawer can close. */
  onNavigate?: () => void;
}

const POLL_INTERVAL_MS = 3000;

export function ConversationList({ onNavigate }: ConversationListProps) {
  const list = useConversationList();
  const { query, appliedQuery, nextCursor, error } = list;
  const items = getAllItems(list);
  // No event reports the end of a run that no tab has open, or that the backend is reachable again.
  const needsPolling = error !== undefined || items.some((item) => item.running);
  useEffect(() => {
    reloadList();
    return subscribeToAllTabs(reloadList);
  }, []);
  useEffect(() => {
    if (!needsPolling) return undefined;
    const timer = setInterval(reloadList, POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [needsPolling]);

  const now = new Date();
  const groups = Map.groupBy(items, (item) => {
    if (appliedQuery) return "Results";
    return item.pinned ? "Pinned" : getPeriodLabel(new Date(item.updated_at), now);
  });
  const emptyState = appliedQuery ? (
    <EmptyState icon={SearchX} title="Nothing found">
      No title or message contains these words.
    </EmptyState>
  ) : (
    <EmptyState icon={MessagesSquare} title="No conversations yet">
      They are stored on this machine.
    </EmptyState>
  );
  return (
    <div className="conversations">
      <div className="conversations-search">
        <Search />
        <input
          type="search"
          className="input"
          aria-label="Search conversations"
          placeholder="Search"
          autoComplete="off"
          value={query}
          onChange={(event) => setSearchQuery(event.target.value)}
        />
        <IconButton
          icon={Upload}
          label="Import conversations"
          title="Import from this studio, Open WebUI or ChatGPT"
          onClick={importConversationFile}
        />
      </div>
      <nav aria-label="Conversations">
        {error && <Notice tone="warning">{error}</Notice>}
        {[...groups].map(([heading, group]) => (
          <div key={heading}>
            <h2 className="section-title">{heading}</h2>
            <ul className="plain-list">
              {group.map((item) => (
                <ConversationItem key={item.id} item={item} onNavigate={onNavigate} />
              ))}
            </ul>
          </div>
        ))}
        {nextCursor && (
          <Button variant="ghost" onClick={loadNextPage}>
            {appliedQuery ? "Show more results" : "Show older"}
          </Button>
        )}
        {list.items && items.length === 0 && emptyState}
      </nav>
    </div>
  );
}

function ConversationItem({ item, onNavigate }: ConversationListProps & { item: ConversationSummary }) {
  const isOpen = useChat((chat) => chat.id === item.id);
  const title = getTitle(item);
  function handleClick(event: MouseEvent) {
    // With a modifier key, the browser opens a tab or a window.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    openConversation(item.id, item.run_id);
    onNavigate?.();
  }
  return (
    <li className="conversation">
      <a href={getConversationPath(item.id)} aria-current={isOpen ? "page" : undefined} onClick={handleClick}>
        <span className="row">
          <span className="truncate grow">{title}</span>
          {item.waiting && <Hand className="conversation-waiting" role="img" aria-label="Needs you" />}
          {item.running && !item.waiting && (
            <CircleDashed className="conversation-running" role="img" aria-label="Running" />
          )}
        </span>
        {item.snippet && <SearchSnippet text={item.snippet} match={item.snippet_match} />}
      </a>
      <ConversationMenu size="sm" conversation={item} label={`Actions for ${title}`} />
    </li>
  );
}

// The snippet is clamped to two lines, so the text before the match is shortened to keep the match visible.
const MAX_SNIPPET_PREFIX_LENGTH = 24;

function SearchSnippet({ text, match = "" }: { text: string; match?: string }) {
  const index = match ? text.indexOf(match) : -1;
  if (index < 0) return <span className="conversation-snippet muted">{text}</span>;
  const prefix = [...text.slice(0, index)];
  return (
    <span className="conversation-snippet muted" dir="auto">
      {prefix.length > MAX_SNIPPET_PREFIX_LENGTH && "…"}
      {prefix.slice(-MAX_SNIPPET_PREFIX_LENGTH).join("")}
      <mark>{match}</mark>
      {text.slice(index + match.length)}
    </span>
  );
}
