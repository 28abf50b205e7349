import type { components } from "./schema.gen";

/** The backend's types by their Go names: `Schemas["agent.Event"]`. */
export type Schemas = components["schemas"];
