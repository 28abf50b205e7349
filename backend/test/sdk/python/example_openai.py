from openai import OpenAI

stream = OpenAI().chat.completions.create(
    model="qwen3:8b",
    messages=[{"role": "user", "content": "What time is it in Tokyo?"}],
    extra_body={"mcp_servers": ["time"]},
    stream=True,
)
for chunk in stream:
    print(chunk.choices[0].delta.content or "", end="")
