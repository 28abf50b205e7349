"""A plain LangGraph ReAct agent on long-lived MCP sessions, behind a streaming endpoint.

Usage: react_agent.py PORT SETTINGS_FILE
"""

import json
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import StreamingResponse
from langchain.agents import create_agent
from langchain_core.messages import AIMessageChunk
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_mcp_adapters.tools import load_mcp_tools
from langchain_openai import ChatOpenAI

settings = json.loads(Path(sys.argv[2]).read_text())


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    client = MultiServerMCPClient(settings["servers"])
    async with AsyncExitStack() as sessions:
        tools = []
        for name in settings["servers"]:
            tools += await load_mcp_tools(await sessions.enter_async_context(client.session(name)))
        model = ChatOpenAI(
            model=settings["model"],
            base_url=settings["base_url"],
            api_key="ollama",
            temperature=0,
            reasoning_effort="none",
            stream_usage=True,
            # ChatOpenAI renames its own max_tokens to a field that Ollama ignores.
            extra_body={"max_tokens": settings["max_tokens"]},
        )
        app.state.agent = create_agent(model, tools)
        yield


app = FastAPI(lifespan=lifespan)


@app.get("/health")
async def get_health() -> dict[str, str]:
    return {"status": "ok"}


@app.post("/v1/chat/completions")
async def create_completion(request: Request) -> StreamingResponse:
    messages = (await request.json())["messages"]

    async def stream_chunks() -> AsyncIterator[str]:
        async for chunk, _ in app.state.agent.astream({"messages": messages}, {"recursion_limit": 25}, stream_mode="messages"):
            if isinstance(chunk, AIMessageChunk) and chunk.content:
                yield f"data: {json.dumps({'choices': [{'delta': {'content': chunk.content}}]})}\n\n"
        yield "data: [DONE]\n\n"

    return StreamingResponse(stream_chunks(), media_type="text/event-stream")


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
