/** 4096 → "4,096". */
export function formatNumber(value: number): string {
  return value.toLocaleString("en");
}

/** 950 → "950", 12345 → "12.3k". */
export function formatCompact(value: number): string {
  return value < 1000 ? String(value) : `${Number((value / 1000).toFixed(1))}k`;
}

/** Decimal units, as Ollama prints them. */
export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power > 0 && value < 100 ? 1 : 0)} ${units[power]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

/** (1, "tool") → "1 tool", (2, "tool") → "2 tools". */
export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Indents compact JSON. It returns other text unchanged, and also JSON that a round trip would alter. */
export function formatJson(text: string): string {
  try {
    const value: unknown = JSON.parse(text);
    return JSON.stringify(value) === text.trim() ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}

/** Formats an RFC 3339 timestamp as a date in the browser's locale and time zone. */
export function formatDate(timestamp: string): string {
  return new Date(timestamp).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** Abbreviates an absolute path of more than three segments to its last two. It returns other text unchanged. */
export function abbreviatePath(text: string): string {
  if (!/^(\/[^/*\s]|[A-Za-z]:[\\/])/.test(text) || text.includes("\n")) return text;
  const separator = text.includes("/") ? "/" : "\\";
  const segments = text.split(separator).filter(Boolean);
  return segments.length > 3 ? ["…", ...segments.slice(-2)].join(separator) : text;
}
