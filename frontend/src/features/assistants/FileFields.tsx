import { FileText, Paperclip, X } from "lucide-react";
import { api, asRawBody } from "../../api/client";
import { Button, IconButton } from "../../ui/Button";
import { openFilePicker } from "../../ui/files";
import { formatBytes } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { useAction } from "../../ui/useAction";
import type { FormSectionProps } from "./assistantForm";

/** The reference files of an assistant. A file is uploaded when it is chosen, and replaces one of the same name. */
export function FileFields({ values, onChange }: FormSectionProps) {
  const { busy, error, run } = useAction();

  async function uploadFiles(chosenFiles: File[]) {
    let { files } = values;
    for (const file of chosenFiles) {
      const headers = { "Content-Type": "application/octet-stream" };
      const params = { query: { name: file.name } };
      const { name, digest = "", size } = await api.post("/uploads", { params, body: asRawBody(file), headers });
      files = [...files.filter((other) => other.name !== name), { name, digest, size }];
      onChange({ files });
    }
  }

  async function handleAdd() {
    const chosenFiles = await openFilePicker({ multiple: true });
    run(() => uploadFiles(chosenFiles));
  }

  return (
    <fieldset className="field" disabled={busy}>
      <legend>Reference files</legend>
      <p className="field-note">Documents that the model can consult in every conversation with this assistant.</p>
      {values.files.map((file) => (
        <div key={file.name} className="row">
          <FileText className="muted" />
          <span className="truncate">{file.name}</span>
          <span className="field-note figures">{formatBytes(file.size)}</span>
          <IconButton
            size="sm"
            icon={X}
            label={`Remove ${file.name}`}
            onClick={() => onChange({ files: values.files.filter((other) => other !== file) })}
          />
        </div>
      ))}
      {error && <Notice tone="danger">{error}</Notice>}
      <div>
        <Button size="sm" icon={Paperclip} busy={busy} onClick={handleAdd}>
          Add files
        </Button>
      </div>
    </fieldset>
  );
}
