import { Bandage, Braces, Info, Scissors } from "lucide-react";
import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { getRunState, useChat } from "../../state/chat";
import { getToolParts, type Round, type ToolPart, type TraceNote } from "../../state/runState";
import { buildTimeline, getTokenRate, type Phase, type Span } from "../../state/timeline";
import { getToolStatus, type ToolStatus, toolStatusLabels } from "../../state/toolStatus";
import { IconButton } from "../../ui/Button";
import { Commands } from "../../ui/Commands";
import { formatDuration, formatNumber } from "../../ui/format";
import { lazyComponent } from "../../ui/lazyComponent";
import { useNow } from "../../ui/useNow";

const RequestDialog = lazyComponent(() => import("./RequestDialog"));

const phaseLabels: Record<Phase, string> = {
  waiting: "Waiting",
  generating: "Generating",
  tool: "Tool",
  user: "Approval",
};
const noteIcons = { notice: Info, repair: Bandage, context: Scissors };
const noteLabels = { notice: "Notice", repair: "Repair", context: "Context" };
/** The codes of context events that add content. The others report that content was omitted. */
const contextAdditionCodes = ["assistant", "skill", "memory", "memory_stored"];
const failureStatuses: ToolStatus[] = ["failed", "denied", "didNotRun", "mayHaveRun"];

/** The time range of a run, to which the bars are scaled. */
interface TimeRange {
  startedAt: number;
  durationMs: number;
}

interface StepProps {
  spans: Span[];
  range: TimeRange;
}

export function Waterfall({ runId }: { runId: string }) {
  // The parts are excluded from the selection, so that streamed text does not render the waterfall again.
  const run = useChat(useShallow((chat) => ({ ...getRunState(chat, runId), parts: undefined })));
  const tools = useChat(useShallow((chat) => getToolParts(getRunState(chat, runId))));
  const { rounds, notes, startedAt = 0, endedAt, error, start, status } = run;
  const [inspectedRound, setInspectedRound] = useState<Round>();
  const now = useNow(endedAt === undefined);
  // The backend's clock can be ahead of the browser's.
  const eventTimes = [
    ...rounds.map((round) => round.acceptedAt ?? round.startedAt),
    ...tools.map((part) => part.startedAt),
  ];
  const end = endedAt ?? Math.max(now, ...eventTimes);
  const range = { startedAt, durationMs: Math.max(end - startedAt, 1) };

  return (
    <div className="waterfall">
      {start && <p className="muted truncate">{[start.model, ...(start.servers ?? [])].join(" · ")}</p>}
      <ol className="plain-list">
        {buildTimeline(rounds, tools, notes, end).map((row, index) => (
          <li key={index}>
            {row.type === "note" && <NoteStep note={row.note} />}
            {row.type === "tool" && <ToolStep part={row.part} spans={row.spans} range={range} />}
            {row.type === "round" && (
              <RoundStep
                round={row.round}
                // The end of a round that a crash interrupted was never recorded.
                spans={status === "interrupted" && !row.round.usage ? [] : row.spans}
                range={range}
                onInspect={() => setInspectedRound(row.round)}
              />
            )}
          </li>
        ))}
      </ol>
      {error && error.code !== "cancelled" && (
        <p className="step-failure">
          <Commands text={error.message} />
        </p>
      )}
      {inspectedRound && (
        <RequestDialog runId={runId} round={inspectedRound} onClose={() => setInspectedRound(undefined)} />
      )}
    </div>
  );
}

const getDurationMs = ({ from, to }: Span) => Math.max(to - from, 0);

function TotalDuration({ spans }: { spans: Span[] }) {
  const totalMs = spans.reduce((sum, span) => sum + getDurationMs(span), 0);
  return spans.length > 0 && <span className="muted step-time">{formatDuration(totalMs)}</span>;
}

function SpanBar({ spans, range }: StepProps) {
  const toPercent = (ms: number) => `${(ms / range.durationMs) * 100}%`;
  return (
    <div className="step-bar">
      {spans.map((span) => (
        <span
          key={span.phase}
          className={`hue-${span.phase}`}
          title={`${phaseLabels[span.phase]}: ${formatDuration(getDurationMs(span))}`}
          style={{
            left: `min(${toPercent(span.from - range.startedAt)}, 100% - 3px)`,
            width: toPercent(getDurationMs(span)),
          }}
        />
      ))}
    </div>
  );
}

function ToolStep({ part, spans, range }: StepProps & { part: ToolPart }) {
  const status = getToolStatus(part);
  return (
    <>
      <div className="row">
        <code className="truncate grow">{part.call.tool}</code>
        {failureStatuses.includes(status) && <span className="step-failure">{toolStatusLabels[status]}</span>}
        <TotalDuration spans={spans} />
      </div>
      <SpanBar spans={spans} range={range} />
    </>
  );
}

function RoundStep({ round, spans, range, onInspect }: StepProps & { round: Round; onInspect: () => void }) {
  const { number, usage } = round;
  const tokenRate = getTokenRate([round]);
  return (
    <>
      <div className="row step-round">
        <span>Round {number}</span>
        <IconButton size="sm" icon={Braces} label={`Show the request of round ${number}`} onClick={onInspect} />
        <span className="grow" />
        <TotalDuration spans={spans} />
      </div>
      <SpanBar spans={spans} range={range} />
      <div className="step-details muted">
        {spans.map((span) => (
          <span key={span.phase} className={`swatch hue-${span.phase}`}>
            {phaseLabels[span.phase]} {formatDuration(getDurationMs(span))}
          </span>
        ))}
        {usage && usage.prompt_tokens + usage.completion_tokens > 0 && (
          <span className="step-tokens">
            {formatNumber(usage.prompt_tokens)} tokens in
            {usage.cached_tokens ? ` (${formatNumber(usage.cached_tokens)} cached)` : ""},{" "}
            {formatNumber(usage.completion_tokens)} out
            {tokenRate && ` · ${tokenRate} tokens/s`}
          </span>
        )}
      </div>
    </>
  );
}

function NoteStep({ note }: { note: TraceNote }) {
  const isInformational = note.kind === "notice" || contextAdditionCodes.includes(note.code ?? "");
  const Icon = isInformational ? Info : noteIcons[note.kind];
  return (
    <p className={`step-note tone-${isInformational ? "neutral" : "warning"}`} title={noteLabels[note.kind]}>
      <Icon />
      <span className="sr-only">{noteLabels[note.kind]}:</span>
      <span>
        <Commands text={note.summary} />
      </span>
    </p>
  );
}
