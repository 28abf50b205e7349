from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def save_note(text: str) -> str:
    """Save a note."""
    return "note 7"


model = ChatOpenAI(model="qwen3:8b+time", streaming=True).bind_tools([save_note])
messages: list[BaseMessage] = [HumanMessage("Save a note with the time in Tokyo.")]
while (reply := model.invoke(messages)).tool_calls:
    messages += [reply, *(save_note.invoke(call) for call in reply.tool_calls)]
print(reply.text)
