// A small model on two cores takes minutes.
export const RUN_TIMEOUT_MS = 600_000;

/** Returns the studio's settings for the real model that TEST_OLLAMA_HOST and TEST_MODEL name. */
export function getRealModelEnv(): Record<string, string> {
  const { TEST_OLLAMA_HOST: host, TEST_MODEL: model } = process.env;
  if (!host || !model) throw new Error("TEST_OLLAMA_HOST and TEST_MODEL must be set; scripts/with-model.sh sets them");
  return {
    LLM_BASE_URL: `${host.includes("://") ? host : `http://${host}`}/v1`,
    LLM_MODEL: model,
    LLM_TEMPERATURE: "0",
  };
}
