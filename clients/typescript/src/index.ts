export { Client, type TableNames } from "./client.js";
export * from "./errors.js";
export type * from "./schema.js";
export type { CallOptions, ClientOptions } from "./transport.js";
export * from "./verifier.js";
