import { memo } from "react";
import type { ThinkingPart } from "../../state/runState";
import { Disclosure } from "../../ui/Disclosure";
import { formatDuration } from "../../ui/format";
import { Markdown } from "../../ui/markdown/Markdown";

const PREVIEW_LENGTH = 200;
// The reasoning of a guided step arrives in one chunk, so its measured duration is near zero.
const MIN_TIMED_MS = 1000;

export const Thinking = memo(function Thinking({ part: { text, startedAt, endedAt } }: { part: ThinkingPart }) {
  const summary =
    endedAt === undefined ? (
      <>
        <span className="thinking-label">Thinking</span>
        <span className="thinking-preview" aria-hidden>
          <span>{text.slice(-PREVIEW_LENGTH)}</span>
        </span>
      </>
    ) : (
      `Thought for ${endedAt - startedAt < MIN_TIMED_MS ? "a moment" : formatDuration(endedAt - startedAt)}`
    );
  return (
    <Disclosure className="thinking" summary={summary}>
      <Markdown text={text} isStreaming={endedAt === undefined} />
    </Disclosure>
  );
});
