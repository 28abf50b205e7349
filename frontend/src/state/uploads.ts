import { api, asRawBody } from "../api/client";
import { getErrorMessage } from "../api/errors";
import { toast } from "../ui/toast";
import { getDraft, updateDraft } from "./draft";

// The backend enforces the same limits. Checking them here avoids an upload that cannot succeed.
const MAX_FILE_COUNT = 1000;
const MAX_FILE_MIB = 100;
const CONCURRENT_UPLOAD_COUNT = 2;

const pathCollator = new Intl.Collator(undefined, { numeric: true });

/** Returns the name of a file, with its path if it was selected as part of a directory. */
const getPath = (file: File) => file.webkitRelativePath || file.name;

/** Reports whether a file of an attached directory is hidden or a dependency, such as .env, .git or node_modules. */
function isExcluded(file: File): boolean {
  const [, ...segments] = getPath(file).split("/");
  return (
    !file.name.includes("://") && segments.some((segment) => segment.startsWith(".") || segment === "node_modules")
  );
}

async function uploadFile(draftKey: string, file: File): Promise<void> {
  const name = getPath(file);
  try {
    if (file.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`${name} is larger than the limit of ${MAX_FILE_MIB} MiB.`);
    const headers = { "Content-Type": "application/octet-stream" };
    const attachment = await api.post("/uploads", { params: { query: { name } }, body: asRawBody(file), headers });
    const others = getDraft(draftKey).attachments.filter(
      (other) => other.name !== name || other.digest !== attachment.digest,
    );
    updateDraft(draftKey, { attachments: [...others, attachment] });
  } catch (error) {
    const message = getErrorMessage(error);
    updateDraft(draftKey, {
      errors: [...getDraft(draftKey).errors, message.includes(name) ? message : `${name}: ${message}`],
    });
  } finally {
    updateDraft(draftKey, { pendingUploadCount: getDraft(draftKey).pendingUploadCount - 1 });
  }
}

/** Uploads files into a draft. The backend converts each one, so an error or a detected encoding is known before Send. */
export async function attachFiles(draftKey: string, candidates: File[]): Promise<void> {
  // The browser lists a directory in the file system's order, which is arbitrary.
  const files = candidates
    .filter((file) => !isExcluded(file))
    .sort((a, b) => pathCollator.compare(getPath(a), getPath(b)));
  const { attachments, pendingUploadCount } = getDraft(draftKey);
  const fileCount = attachments.length + pendingUploadCount + files.length;
  if (fileCount > MAX_FILE_COUNT) {
    const error = `Nothing was attached: the message would have ${fileCount} files, and the limit is ${MAX_FILE_COUNT}.`;
    return updateDraft(draftKey, { errors: [error] });
  }
  if (files.length < candidates.length) toast("Hidden files and node_modules were not attached.", "neutral");
  updateDraft(draftKey, { errors: [], pendingUploadCount: pendingUploadCount + files.length });

  const queue = files.values();
  async function drainQueue() {
    for (const file of queue) await uploadFile(draftKey, file);
  }
  await Promise.all(Array.from({ length: CONCURRENT_UPLOAD_COUNT }, drainQueue));
}
