import "./ToolCallCard.css";
import { Ban, Check, CircleAlert, CircleDashed, CircleHelp, Hand, type LucideIcon, Square } from "lucide-react";
import { memo } from "react";
import type { ToolCall, ToolCallResult } from "../../state/apiTypes";
import { getCloudModelName, type ToolPart } from "../../state/runState";
import { getToolStatus, type ToolStatus, toolStatusLabels } from "../../state/toolStatus";
import type { Tone } from "../../ui/Badge";
import { DiffView } from "../../ui/DiffView";
import { Disclosure } from "../../ui/Disclosure";
import { abbreviatePath, formatBytes, formatDuration } from "../../ui/format";
import { lazyComponent } from "../../ui/lazyComponent";
import { Notice } from "../../ui/Notice";
import { Snippet } from "../../ui/Snippet";
import { ToolResult } from "../../ui/ToolResult";
import { UndoBar, useFileChange } from "./FileChange";
import { ProgressBar } from "./ProgressBar";

const InputRequestCard = lazyComponent(() => import("./InputRequestCard"));

// The backend truncates a result to this size for display. The model can read all of it.
const DISPLAYED_RESULT_BYTES = 64 * 1024;
const ARGUMENT_PREVIEW_LENGTH = 160;

const statusStyles: Record<ToolStatus, [LucideIcon, Tone]> = {
  pending: [Hand, "warning"],
  running: [CircleDashed, "accent"],
  succeeded: [Check, "success"],
  allowed: [Check, "success"],
  notAllowed: [Ban, "warning"],
  failed: [CircleAlert, "danger"],
  denied: [Ban, "warning"],
  didNotRun: [Ban, "neutral"],
  mayHaveRun: [CircleHelp, "warning"],
  stopped: [Square, "neutral"],
};

function formatArgumentPreview({ arguments: values }: ToolCall): string {
  const texts = Object.values(values ?? {}).map((value) =>
    typeof value === "string" ? abbreviatePath(value) : JSON.stringify(value),
  );
  return texts.join(", ").slice(0, ARGUMENT_PREVIEW_LENGTH);
}

export const ToolCallCard = memo(function ToolCallCard({ runId, part }: { runId: string; part: ToolPart }) {
  const { call, result, progress, pendingRequests } = part;
  const status = getToolStatus(part);
  const [Icon, tone] = statusStyles[status];
  const cloudModel = getCloudModelName(call);
  const fileChange = useFileChange(call.server, result);
  const serverLabel = call.server === call.tool ? "" : call.server;
  const summary = (
    <>
      <span className="muted tool-server">{cloudModel ? "Cloud model" : serverLabel}</span>
      <span className="tool-name truncate">{cloudModel ?? call.tool}</span>
      <span className="muted truncate tool-preview">{cloudModel ? "" : formatArgumentPreview(call)}</span>
      {(status === "succeeded" || status === "failed") && (
        <span className="muted">{formatDuration(result?.duration_ms ?? 0)}</span>
      )}
      <span className={`tool-state tone-${tone}`}>
        <Icon />
        <span className={status === "succeeded" ? "sr-only" : undefined}>{toolStatusLabels[status]}</span>
      </span>
    </>
  );
  return (
    <fieldset
      className="tool-call"
      aria-label={cloudModel ? `Cloud model: ${cloudModel}` : `Tool call: ${call.tool}`}
      data-status={status}
    >
      <Disclosure summary={summary} isOpenByDefault={result?.parts?.some(({ type }) => type === "image")}>
        <div className="tool-section">
          <span className="section-title">Arguments{part.approval?.arguments ? ", as you edited them" : ""}</span>
          <Snippet label="arguments">{JSON.stringify(call.arguments ?? {}, null, 2)}</Snippet>
          {result && <ResultSection result={result} diff={fileChange?.diff} />}
        </div>
      </Disclosure>
      {progress && part.endedAt === undefined && <ProgressBar {...progress} />}
      {fileChange && <UndoBar serverName={call.server ?? ""} change={fileChange} />}
      {status === "mayHaveRun" && call.writes && (
        <div className="tool-section">
          <Notice tone="warning">
            The call started, but no result arrived. Check its effect before you run it again.
          </Notice>
        </div>
      )}
      {pendingRequests.map((request) => (
        <InputRequestCard key={request.id} runId={runId} call={call} request={request} />
      ))}
    </fieldset>
  );
});

function ResultSection({ result, diff }: { result: ToolCallResult; diff?: string }) {
  return (
    <>
      <span className="section-title">
        Result{result.size > DISPLAYED_RESULT_BYTES && `: the start of ${formatBytes(result.size)}`}
      </span>
      {diff ? <DiffView label="diff" diff={diff} /> : <ToolResult result={result} />}
    </>
  );
}
