// What the server and the page say to each other. The page is checked against this file, so it imports little.
import type { PlainMap } from '../formats/plain-data.ts';
import type { JsonSchema } from '../formats/schema.ts';
import type { ErrorCode } from '../model/errors.ts';
import type { StepEvent } from '../steps/step.ts';

export interface Failure {
  code?: ErrorCode;
  message: string;
  hint?: string;
  field?: string;
}

/** A stream is one JSON document a line. One that fails ends with its failure. */
export type Line<Item> = { item: Item } | { failure: Failure };

export interface CatalogApp {
  name: string;
  description: string;
  keywords: string[];
  homepage?: string;
  schema: JsonSchema;
}

export interface AppFacts {
  source?: string;
  address?: string;
  images: string[];
  volumes: { name: string; size: string }[];
  secretNames: string[];
  notes?: string;
}

export interface Revision {
  revision: string;
  time: string;
  author: string;
  change: string;
  live: boolean;
  state?: string;
}

/** `values` is a layer over the present ones, in which null unsets. With no `app`, they name an image. */
export type Wish =
  | { kind: 'create'; name: string; settings: PlainMap }
  | { kind: 'install'; environment: string; name: string; app?: string; values: PlainMap }
  | { kind: 'set'; environment: string; name: string; values: PlainMap }
  | { kind: 'remove'; environment: string; name: string }
  | { kind: 'rollback'; environment?: string; to: string };

export interface Review {
  id: string;
  preview: string;
  question?: string;
}

export interface Done {
  changed: boolean;
  summary: string;
  url?: string;
  notes?: string;
}

export type ChangeEvent =
  StepEvent | { type: 'note'; text: string } | ({ type: 'review' } & Review) | ({ type: 'done' } & Done);
