import { openai } from "@ai-sdk/openai";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const result = streamText({
  model: openai.chat("qwen3:8b"),
  prompt: "Save a note with the time in Tokyo.",
  tools: { save_note: tool({ inputSchema: z.object({ text: z.string() }), execute: () => "note 7" }) },
  stopWhen: stepCountIs(5),
});
for await (const text of result.textStream) process.stdout.write(text);
