import katex from "katex";

/** Returns the HTML of a formula, or undefined if `tex` is invalid. Commands that load or link a URL are disabled. */
export function typesetFormula(tex: string, displayMode: boolean): string | undefined {
  try {
    return katex.renderToString(tex, { displayMode, trust: false, strict: "ignore", maxSize: 20 });
  } catch {
    return undefined;
  }
}
