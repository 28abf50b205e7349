import OpenAI from "openai";

const stream = await new OpenAI().responses.create({
  model: "qwen3:8b",
  input: "What time is it in Tokyo?",
  stream: true,
});
for await (const event of stream) {
  if (event.type === "response.output_text.delta") process.stdout.write(event.delta);
}
