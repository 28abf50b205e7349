import { create } from "zustand";
import { getErrorMessage } from "../api/errors";
import type { Tone } from "./Badge";

interface Toast {
  message: string;
  tone: Tone;
}

const LIFETIME_MS = 7000;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function dismissToast(dismissed: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== dismissed) }));
}

/** Shows a message for a few seconds. It replaces the previous toasts, except for errors with another message. */
export function toast(message: string, tone: Tone = "success"): void {
  const added = { message, tone };
  const isKept = (other: Toast) => other.tone === "danger" && other.message !== message;
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.filter(isKept), added] }));
  setTimeout(dismissToast, LIFETIME_MS, added);
}

/** Shows an error that has no element of its own on the page: `promise.catch(toastError)`. */
export function toastError(error: unknown): void {
  toast(getErrorMessage(error), "danger");
}
