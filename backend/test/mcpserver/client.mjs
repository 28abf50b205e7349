// Usage: node client.mjs TARGET CALLS
// Lists the tools of TARGET (a URL, or the studio binary), makes the CALLS, and prints both as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [target, calls] = process.argv.slice(2);
const client = new Client({ name: "typescript-sdk", version: "1" });
await client.connect(
  target.startsWith("http")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args: ["mcp", "ollama"], env: process.env }),
);
const { tools } = await client.listTools();
const results = [];
for (const call of JSON.parse(calls)) {
  // The SDK checks each result against its tool's output schema.
  results.push(await client.callTool(call));
}
await client.close();
console.log(JSON.stringify({ tools, results }));
