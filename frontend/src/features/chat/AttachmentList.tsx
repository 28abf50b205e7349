import { FileText, FileUp, FolderUp, Image, LoaderCircle, Paperclip, X } from "lucide-react";
import { type ClipboardEvent, type ReactNode, useState } from "react";
import type { Attachment } from "../../state/apiTypes";
import { updateDraft, useDraft } from "../../state/draft";
import { attachFiles } from "../../state/uploads";
import { Button, IconButton } from "../../ui/Button";
import { fetchBlob, useBlobUrl } from "../../ui/blobs";
import { openFilePicker, saveFile } from "../../ui/files";
import { formatBytes, formatCount } from "../../ui/format";
import { Menu, MenuItem } from "../../ui/Menu";
import { Notice } from "../../ui/Notice";
import { toastError } from "../../ui/toast";

const COLLAPSED_ITEM_COUNT = 8;

export function attachPastedFiles(draftKey: string, event: ClipboardEvent): void {
  const { files, types } = event.clipboardData;
  // Office programs put an image of the selection on the clipboard beside its text.
  if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  attachFiles(draftKey, [...files]);
}

export function AttachMenu({ draftKey }: { draftKey: string }) {
  const pickAndAttach = async (webkitdirectory: boolean) =>
    attachFiles(draftKey, await openFilePicker({ multiple: true, webkitdirectory }));
  return (
    <Menu icon={Paperclip} label="Attach" align="start">
      <MenuItem icon={FileUp} onSelect={() => pickAndAttach(false)}>
        Files
      </MenuItem>
      <MenuItem icon={FolderUp} onSelect={() => pickAndAttach(true)}>
        Directory
      </MenuItem>
    </Menu>
  );
}

function AttachmentLabel({ attachment: { name, type, size, digest, encoding, pages } }: { attachment: Attachment }) {
  const isImage = type.startsWith("image/");
  const thumbnailUrl = useBlobUrl(isImage ? digest : undefined, type);
  const Icon = isImage ? Image : FileText;
  const details = [pages ? formatCount(pages, "page") : formatBytes(size), encoding !== "utf-8" && encoding];
  return (
    <>
      {thumbnailUrl ? <img src={thumbnailUrl} alt="" /> : <Icon />}
      <span className="truncate" title={name}>
        {name}
      </span>
      <span className="muted">{details.filter(Boolean).join(" · ")}</span>
    </>
  );
}

interface ChipListProps {
  label: string;
  attachments: Attachment[];
  renderChip: (attachment: Attachment) => ReactNode;
  children?: ReactNode;
}

function ChipList({ label, attachments, renderChip, children }: ChipListProps) {
  const [isExpanded, setIsExpanded] = useState(false);
  const visible = isExpanded ? attachments : attachments.slice(0, COLLAPSED_ITEM_COUNT);
  return (
    <ul className="plain-list file-chips" aria-label={label}>
      {visible.map((attachment) => (
        <li key={`${attachment.digest} ${attachment.name}`}>{renderChip(attachment)}</li>
      ))}
      {visible.length < attachments.length && (
        <li>
          <Button variant="ghost" onClick={() => setIsExpanded(true)}>
            Show all {attachments.length}
          </Button>
        </li>
      )}
      {children}
    </ul>
  );
}

export function DraftAttachments({ draftKey }: { draftKey: string }) {
  const { attachments, pendingUploadCount } = useDraft(draftKey);
  if (attachments.length === 0 && pendingUploadCount === 0) return null;
  const renderChip = (attachment: Attachment) => (
    <div className="file-chip">
      <AttachmentLabel attachment={attachment} />
      <IconButton
        size="sm"
        icon={X}
        label={`Remove ${attachment.name}`}
        onClick={() => updateDraft(draftKey, { attachments: attachments.filter((other) => other !== attachment) })}
      />
    </div>
  );
  const warnings = attachments.flatMap(({ name, warning }) => (warning ? `${name}: ${warning}` : []));
  return (
    <>
      <ChipList label="Files to send" attachments={attachments} renderChip={renderChip}>
        {attachments.length > COLLAPSED_ITEM_COUNT && (
          <li>
            <Button variant="ghost" onClick={() => updateDraft(draftKey, { attachments: [] })}>
              Remove all
            </Button>
          </li>
        )}
        {pendingUploadCount > 0 && (
          <li className="file-chip muted">
            <LoaderCircle className="spin" />
            <span role="status">Reading {formatCount(pendingUploadCount, "file")}</span>
          </li>
        )}
      </ChipList>
      {warnings.length > 0 && (
        <Notice tone="warning">
          <MessageList messages={warnings} />
        </Notice>
      )}
    </>
  );
}

function MessageList({ messages }: { messages: string[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <p className="composer-messages" tabIndex={0}>
      {messages.join("\n")}
    </p>
  );
}

export function DraftErrors({ draftKey }: { draftKey: string }) {
  const { errors } = useDraft(draftKey);
  if (errors.length === 0) return null;
  const dismiss = (
    <IconButton size="sm" icon={X} label="Dismiss" onClick={() => updateDraft(draftKey, { errors: [] })} />
  );
  return (
    <Notice tone="danger" action={dismiss}>
      <MessageList messages={errors} />
    </Notice>
  );
}

async function downloadAttachment({ digest, name }: Attachment): Promise<void> {
  saveFile(await fetchBlob(digest), name.split("/").at(-1) ?? name);
}

export function SentAttachments({ attachments }: { attachments: Attachment[] }) {
  if (attachments.length === 0) return null;
  const renderChip = (attachment: Attachment) => (
    <button type="button" className="file-chip" onClick={() => downloadAttachment(attachment).catch(toastError)}>
      <AttachmentLabel attachment={attachment} />
    </button>
  );
  return <ChipList label="Attachments" attachments={attachments} renderChip={renderChip} />;
}
