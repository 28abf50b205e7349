import "./ReasoningPanel.css";
import { Activity } from "lucide-react";
import { memo } from "react";
import { type Chat, getRunState, type Turn, useChat } from "../../state/chat";
import { Badge } from "../../ui/Badge";
import { Disclosure } from "../../ui/Disclosure";
import { formatDuration } from "../../ui/format";
import { EmptyState } from "../../ui/Notice";
import { Gauge } from "./Gauge";
import { Waterfall } from "./Waterfall";

const EXPANDED_TURN_COUNT = 3;
const TITLE_LENGTH = 120;

const statusBadges = {
  running: <Badge tone="accent">Running</Badge>,
  failed: <Badge tone="danger">Failed</Badge>,
  cancelled: <Badge>Stopped</Badge>,
  interrupted: <Badge tone="warning">Interrupted</Badge>,
};

function findLatestBudget(chat: Chat) {
  const getBudget = (turn?: Turn) => turn && getRunState(chat, turn.id).rounds.at(-1)?.budget;
  return getBudget(chat.turns.findLast(getBudget));
}

/** The trace of each loaded turn of the displayed branch, newest first. */
export default function ReasoningPanel() {
  const turns = useChat((chat) => chat.turns);
  const budget = useChat(findLatestBudget);
  if (turns.length === 0) {
    return (
      <EmptyState icon={Activity} title="No steps yet">
        Each request to the model, tool call and repair appears here, with its timing.
      </EmptyState>
    );
  }
  return (
    <div className="reasoning">
      {budget && <Gauge budget={budget} />}
      <ol className="plain-list traces" aria-label="Turns" reversed>
        {turns.toReversed().map((turn, index) => (
          <TurnTrace key={turn.id} turn={turn} isRecent={index < EXPANDED_TURN_COUNT} />
        ))}
      </ol>
    </div>
  );
}

const TurnTrace = memo(function TurnTrace({ turn, isRecent }: { turn: Turn; isRecent: boolean }) {
  const outcome = useChat((chat) => {
    const { status, startedAt, endedAt = 0 } = getRunState(chat, turn.id);
    return status === "done" ? startedAt && formatDuration(endedAt - startedAt) : statusBadges[status];
  });
  const title = turn.continues ? "Continued" : turn.content.slice(0, TITLE_LENGTH) || turn.attachments[0]?.name;
  const summary = (
    <>
      <span className="truncate grow trace-title">{title}</span>
      <span className="row muted trace-outcome">{outcome}</span>
    </>
  );
  return (
    <li>
      <Disclosure className="trace" summary={summary} isOpenByDefault={isRecent}>
        <Waterfall runId={turn.id} />
      </Disclosure>
    </li>
  );
});
