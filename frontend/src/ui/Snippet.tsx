import "./Snippet.css";
import { CopyButton } from "./CopyButton";

interface SnippetProps {
  /** Names the text for the copy button: "command", "result". */
  label: string;
  children: string;
}

/** Literal text, such as a command, JSON or a log, with a copy button. */
export function Snippet({ label, children }: SnippetProps) {
  return (
    <div className="snippet">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>{children}</pre>
      <CopyButton text={children} label={`Copy ${label}`} />
    </div>
  );
}
