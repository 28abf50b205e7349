const MAX_FILE_NAME_BYTES = 255;

/** Opens the browser's file picker. It resolves to an empty list if the user cancels. */
export function openFilePicker(options: {
  multiple?: boolean;
  accept?: string;
  webkitdirectory?: boolean;
}): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file", ...options });
  input.click();
  return new Promise((resolve) => {
    input.addEventListener("change", () => resolve([...(input.files ?? [])]));
    input.addEventListener("cancel", () => resolve([]));
  });
}

async function readEntry(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1), { type: file.type })];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[][] = [];
  for (;;) {
    // Each call returns the next batch, and an empty one at the end.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files.flat();
    files.push(...(await Promise.all(batch.map(readEntry))));
  }
}

/** Returns the dropped files, and those in dropped directories with their relative path as their name. */
export async function readDroppedFiles(data: DataTransfer): Promise<File[]> {
  const reads = [...data.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? readEntry(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(reads)).flat();
}

/** Appends `extension` to `title`, which is truncated at a code point boundary so that the name fits MAX_FILE_NAME_BYTES. */
export function toFileName(title: string, extension: string): string {
  // Reserves bytes for the duplicate counter and the temporary suffix that the browser appends during a download.
  const buffer = new Uint8Array(MAX_FILE_NAME_BYTES - extension.length - " (100).crdownload".length);
  return title.slice(0, new TextEncoder().encodeInto(title, buffer).read) + extension;
}

/** Downloads a blob. A link to the backend cannot be used, because it carries no API key. */
export function saveFile(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function decodeBase64(base64: string, type = ""): Blob {
  return new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))], { type });
}
