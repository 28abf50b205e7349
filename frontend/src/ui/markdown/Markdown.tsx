import { memo, useState } from "react";
import remend from "remend";
import { renderBlocks } from "./Block";
import { emptyBlocks, type MarkdownToken, parseMarkdown, updateBlocks } from "./blockParser";
import { maskFormulas } from "./mathSyntax";
import { useIncremental } from "./useIncremental";
import "./markdown.css";

interface MarkdownProps {
  text: string;
  /** More text will follow: unclosed emphasis and links are rendered as if they were closed. */
  isStreaming?: boolean;
}

/** Matches the start of a formula whose closing delimiter has not arrived. */
const UNCLOSED_FORMULA = /\\[([]|\$(?!\d)/;

function closeInlineSyntax(source: string): string {
  const masked = maskFormulas(source);
  const unclosedIndex = masked.search(UNCLOSED_FORMULA);
  if (unclosedIndex >= 0 && !masked.includes("\n", unclosedIndex)) return source;
  const closed = remend(masked, { linkMode: "text-only", katex: false });
  if (masked === source) return closed;
  return closed.startsWith(masked) ? source + closed.slice(masked.length) : source;
}

const TOKENS_PER_GROUP = 24;

/** A containment box, so that the cost of a frame does not grow with the length of a streaming text. */
const BlockGroup = memo(
  function BlockGroup({ tokens }: { tokens: MarkdownToken[] }) {
    return <div className="md-group">{renderBlocks(tokens)}</div>;
  },
  (a, b) => a.tokens.length === b.tokens.length && a.tokens.every((token, index) => token === b.tokens[index]),
);

/** Renders untrusted Markdown. As `text` grows, only its last blocks are parsed and rendered again. */
export const Markdown = memo(function Markdown({ text, isStreaming }: MarkdownProps) {
  const [isStreamed] = useState(isStreaming);
  let { tokens } = useIncremental(emptyBlocks, (previous) => updateBlocks(previous, text));
  const last = tokens.at(-1);
  if (isStreaming && (last?.type === "paragraph" || last?.type === "list")) {
    const closed = closeInlineSyntax(last.raw);
    if (closed !== last.raw) tokens = [...tokens.slice(0, -1), ...parseMarkdown(closed).tokens];
  }
  const groups = Array.from({ length: Math.ceil(tokens.length / TOKENS_PER_GROUP) }, (_, index) => (
    <BlockGroup key={index} tokens={tokens.slice(index * TOKENS_PER_GROUP, (index + 1) * TOKENS_PER_GROUP)} />
  ));
  return <div className={isStreamed ? "md md-streamed" : "md"}>{groups}</div>;
});
