from agents import Agent, Runner, function_tool, set_tracing_disabled

set_tracing_disabled(True)  # or the SDK uploads each run to OpenAI


@function_tool
def save_note(text: str) -> str:
    """Save a note."""
    return "note 7"


agent = Agent(name="Assistant", model="qwen3:8b", tools=[save_note])
print(Runner.run_sync(agent, "Save a note with the time in Tokyo.").final_output)
