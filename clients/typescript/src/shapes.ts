/** The least that a JSON value must hold. */

import { UnexpectedAnswerError } from "./errors.js";

/** Gives the path to the first part that does not fit, or undefined if all do. */
export type Shape = (value: unknown) => string | undefined;

export const text: Shape = (value) => (typeof value === "string" ? undefined : "");
export const flag: Shape = (value) => (typeof value === "boolean" ? undefined : "");
export const amount: Shape = (value) => (Number.isSafeInteger(value) ? undefined : "");

export function listOf(shape: Shape): Shape {
  return (value) => {
    if (!Array.isArray(value)) return "";
    const index = value.findIndex((item) => shape(item) !== undefined);
    return index < 0 ? undefined : `[${index}]${shape(value[index]) ?? ""}`;
  };
}

export function objectOf(fields: Record<string, Shape>): Shape {
  const entries = Object.entries(fields);
  return (value) => {
    if (typeof value !== "object" || value === null) return "";
    for (const [name, shape] of entries) {
      const path = shape((value as Record<string, unknown>)[name]);
      if (path !== undefined) return `.${name}${path}`;
    }
    return undefined;
  };
}

export function expectShape(answer: unknown, shape: Shape): void {
  const path = shape(answer);
  if (path === undefined) return;
  throw new UnexpectedAnswerError(
    `The answer is not one of Croupier's: answer${path} is missing or mistyped.`,
  );
}
