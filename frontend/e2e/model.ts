/** One response of the scripted model; backend/test/modeltest/script.go explains the fields. */
export interface Turn {
  reasoning?: string;
  text?: string;
  calls?: { id?: string; name: string; arguments: string }[];
  finish?: string;
  chunk_size?: number;
  wait_ms?: number;
  gap_ms?: number;
  barrier?: string;
  status?: number;
  error?: string;
  drop?: boolean;
  hang?: boolean;
  prompt_tokens?: number;
  call_delay_ms?: number;
}

export interface InstalledModel {
  name: string;
  capabilities: string[];
  window: number;
  unloaded?: boolean;
  load_barrier?: string;
  gpu?: boolean;
  cloud?: boolean;
  thinking_levels?: (boolean | string)[];
  default_thinking_level?: boolean | string;
}

export interface ChatRequest {
  model: string;
  messages: { role: string; content: unknown }[];
  tools?: { function: { name: string } }[];
  [field: string]: unknown;
}

/** A turn with one tool call. */
export function call(name: string, args: object = {}): Turn {
  return { calls: [{ name, arguments: JSON.stringify(args) }] };
}

/** The scripted Ollama that the fixtures program serves. */
export class ScriptedModel {
  readonly url: string;

  constructor(url: string) {
    this.url = url;
  }

  /** Responds to a user message that contains `prompt` with these turns, one for each round. */
  scriptPrompt(prompt: string, ...turns: Turn[]): Promise<void> {
    return this.postScript({ prompt, turns });
  }

  /** Unblocks the turns, the pull or the model load that wait at `barrier`. */
  releaseBarrier(barrier: string): Promise<void> {
    return this.postScript({ release: barrier });
  }

  install(...models: InstalledModel[]): Promise<void> {
    return this.postScript({ models });
  }

  /** Imitates a release of Ollama, such as "0.24.0", or another model server. */
  setFlavor(flavor: string): Promise<void> {
    return this.postScript({ flavor });
  }

  setDown(down: boolean): Promise<void> {
    return this.postScript({ down });
  }

  /** The chat requests so far, oldest first. */
  async requests(): Promise<ChatRequest[]> {
    const requests: { body: ChatRequest }[] | null = await (await fetch(`${this.url}/requests`)).json();
    return requests?.map((request) => request.body) ?? [];
  }

  private async postScript(script: object): Promise<void> {
    const response = await fetch(`${this.url}/script`, { method: "POST", body: JSON.stringify(script) });
    if (!response.ok) throw new Error(await response.text());
  }
}
