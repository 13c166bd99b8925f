// What the program answers, for the type check of Page/. The Swift types are in API/.

interface Author {
  origin: string;
  app?: string;
  device?: string;
}

interface Version {
  id: number;
  parent?: number;
  path: string;
  formerPath?: string;
  time: number;
  event: string;
  size?: number;
  author: Author;
  isStored: boolean;
  isOverwritten: boolean;
  isInferred: boolean;
}

interface Checkpoint {
  name: string;
  kind: string;
  start: number;
  end?: number;
  command?: string;
}
interface Chart {
  start: number;
  step: number;
  counts: number[];
}

interface FileChange {
  newest: Version;
  before?: number;
  event: string;
  formerPath?: string;
  count: number;
  authors: Author[];
  hasOverwrite: boolean;
}

interface Sitting {
  checkpoint?: Checkpoint;
  start: number;
  end: number;
  files: FileChange[];
}
interface Block {
  hunk?: number;
  skipped?: number;
  oldStart: number;
  newStart: number;
  old: string[][];
  new: string[][];
}

interface Diff {
  old?: Version;
  new: Version;
  kind: "text" | "image" | "binary" | "missing";
  isSame: boolean;
  hunkCount: number;
  added: number;
  removed: number;
  blocks: Block[];
  next?: number;
}

interface Found {
  path: string;
  version: number;
  line: number;
  text: string;
  came: number;
  went?: number;
  isFileGone: boolean;
}
interface Side {
  author: Author;
  time: number;
}
interface DisputeSummary {
  id: string;
  path: string;
  copy?: string;
  mine?: Side;
  theirs?: Side;
}
interface Part {
  text?: string;
  base?: string;
  mine?: string;
  theirs?: string;
}

interface Dispute {
  summary: DisputeSummary;
  mineHash?: string;
  theirsHash: string;
  mineVersion?: number;
  theirsVersion?: number;
  parts?: Part[];
  isBaseInferred: boolean;
  canBeUndone: boolean;
}

/** A conflict's result, and the sides that it was written on. */
interface Draft {
  text: string;
  mineHash?: string;
  theirsHash: string;
}

interface RunFile {
  before?: Version;
  after?: Version;
}
interface ActionReport {
  message: string;
  remarks: string[];
  undo?: object;
}

/** By the name of the request. */
interface Answers {
  state: { folder: string; stamp: string; disputes: number };
  timeline: { chart?: Chart; sittings: Sitting[]; hasMore: boolean };
  run: { checkpoint: Checkpoint; undoneBy?: string; files: RunFile[]; fileCount: number };
  files: { versions: Version[]; hasMore: boolean };
  file: { versions: Version[]; hasMore: boolean };
  diff: Diff;
  search: { results: Found[]; hasMore: boolean };
  disputes: DisputeSummary[];
  dispute: Dispute;
}

type Query = Record<string, string | number | undefined>;
type Child = Node | string | boolean | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>;

/** `update` fills it in, at first and after each change of the folder or of the address's query. */
interface View {
  element: HTMLElement;
  update: () => Promise<void>;
}
