// The style sheet is part of the first load, because adding a @font-face rule later makes the browser lay out the whole
// page again. The fonts themselves load on first use.
import "katex/dist/katex.min.css";
import { memo, useMemo } from "react";
import { createLazyModuleHook } from "./lazyModule";
import type { MathToken } from "./mathSyntax";

const useTypesetModule = createLazyModuleHook(() => import("./typeset"));

/** A typeset formula. Its source is shown while KaTeX loads, and if the formula is incomplete or invalid. */
export const Formula = memo(function Formula({ raw, tex, isDisplay, isClosed }: Omit<MathToken, "type">) {
  const module = useTypesetModule(true);
  const html = useMemo(() => isClosed && module?.typesetFormula(tex, isDisplay), [module, tex, isDisplay, isClosed]);
  const className = isDisplay ? "md-math md-math-display" : "md-math";
  if (!html) return <span className={`${className} md-literal`}>{raw}</span>;
  return (
    <span
      className={className}
      dir="ltr"
      tabIndex={isDisplay ? 0 : undefined}
      // KaTeX escapes its input, and `trust` is off.
      dangerouslySetInnerHTML={{ __html: html }}
    />
  );
});
