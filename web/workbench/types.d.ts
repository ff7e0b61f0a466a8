// What app/serve/ sends and takes.

/** A case, or a value in one. Only its schema knows its shape. */
type Tree = any;
type KeyPath = (string | number)[];
/** Without a value it removes the key. */
interface Edit { path: KeyPath; value?: Tree }

interface Schema {
  type?: string | string[];
  description?: string;
  default?: Tree;
  enum?: string[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | false;
  items?: Schema;
  minItems?: number;
  anyOf?: Schema[];
  "x-units"?: string[];
  "x-path"?: boolean;
}

interface About {
  folder: string;
  version: string;
  upload_limit: number;
  models: Record<string, { description: string; oneOf: Schema[] }>;
  examples: { name: string; summary: string }[];
}

interface Run {
  path: string;
  time: number;
  model: string | null;
  has_results: boolean;
  status: "queued" | "running" | "stopping" | "elsewhere" | "stopped" | "finished" | "failed";
  error?: string;
  fraction?: number;
  position?: string;
}
interface RunFiles extends Run { files: { name: string; bytes: number }[] }
type Outcome = Pick<ReportData, "answer" | "facts" | "figures">;

interface FieldsFacts {
  kind: "mesh" | "sheet" | "image" | "particles";
  times: number[];
  fields: { name: string; unit: string }[];
  low: number[];
  high: number[];
}
interface ViewWish { path: string; field: string; step: number; axis?: number; at?: number; values_only?: boolean }

interface MeshPreview { scene: SceneData; tags: number[]; regions: [number, number][]; kind: string; edge: number }
interface LabelsPreview { labels: [number, number][]; indices: number[][]; spacing: number[]; voxels: number[] }
interface EventsPreview {
  channels: { name: string; stain: string }[];
  /** Of events in the file, and then after each gate. */
  counts: number[];
  kept: boolean[];
  x: { name: string; values: number[] };
  y: { name: string; values: number[] };
}

/** Each call's request and answer. */
interface Calls {
  about: [{}, About];
  files: [{}, string[]];
  example: [{ name: string }, { path: string }];
  import: [{ path: string }, { text: string }];
  edit: [CaseText & { move_to?: string }, { text: string; tree: Tree }];
  keys: [CaseText, {}];
  inputs: [CaseText, { sizes: [string, string][]; warnings: string[] }];
  mesh: [CaseText, MeshPreview];
  segmentation: [CaseText & { file: string }, LabelsPreview];
  events: [CaseText & { file: string; x: string; y: string }, EventsPreview];
  outcome: [CaseText, Omit<Outcome, "answer"> & { resolved: Tree }];
  runs: [{}, Run[]];
  run: [{ path: string }, RunFiles];
  start: [CaseText, RunFiles];
  stop: [{ path: string }, RunFiles];
  resume: [{ path: string }, RunFiles];
  fields: [{ path: string }, FieldsFacts];
  view: [ViewWish, { figure: SceneData | HeatmapData | SectionData; range: (number | null)[] }];
}
interface CaseText { path: string; text: string; edits?: Edit[] }

/** A part of the editor that shows a case's inputs. `update` is called, one call at a time, when the case changes. */
interface Preview { node: HTMLElement; update(): Promise<void> }

/** An element that Plotly has drawn in. */
interface PlotElement extends HTMLElement {
  on(event: string, listener: (event: any) => void): void;
  removeAllListeners(event: string): void;
}
