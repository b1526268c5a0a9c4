// The JSON messages between the game and the page. Their Python side is in ../page/.

export type Side = "us" | "them";

export interface CardFace {
  code: string;
  rank: string;
  suit: string;
  index: string;
}

export interface Player {
  seat: number;
  name: string;
}

export interface Seat extends Player {
  side: Side;
  /** Null in the lobby, and where the rules hide it. */
  count: number | null;
  onTurn: boolean;
  note: string | null;
  description: string;
}

export interface Table {
  /** In seating order, starting with the player's own. */
  seats: Seat[];
  score: { us: number; them: number; text: string };
  turn: string;
  question: { text: string; asker: string; target: string; face: CardFace; hit: boolean } | null;
  /** Null until the deal is over. */
  outcome: {
    kind: "won" | "lost" | "drawn" | "deal_over";
    headline: string;
    isResigned: boolean;
  } | null;
  halfSuits: { suit: string; range: string; state: string; mark: string; description: string }[];
}

export interface Card {
  face: CardFace;
  held: boolean;
  label: string;
  /** The opponent picker's prompt, or null if the card can't be asked for now. */
  opponentPrompt?: string | null;
}

export interface HalfSuit {
  id: number;
  name: string;
  cards: Card[];
}

export interface HandGroup extends HalfSuit {
  summary: string;
  claim: string;
}

export interface Hand {
  groups: HandGroup[];
  targets: Player[];
  claims: HalfSuit[];
  teammates: Player[];
}

/** The state of the game's claim dialogue, however the claim was started. */
export interface ClaimProgress {
  halfSuitId: number;
  holders: Record<string, number>;
  /** True if the claim only awaits confirmation. */
  isComplete: boolean;
}

export interface Chart {
  title: string;
  unit: string;
  description: string;
  figures: string;
  series: { label: string; points: [date: string, value: number][] }[];
}

export interface ChancesChart extends Omit<Chart, "series"> {
  move: string;
  series: string[];
  /** One for the initial position and one after each move, with a value per series. */
  rows: { label: string; isMoment: boolean; values: number[] }[];
  position: number;
}

export interface ReviewPanel {
  kind: "review";
  caption: string;
  status: string;
  seats: { name: string; isTeammate: boolean; description: string; groups: CardFace[][] }[];
  chart: ChancesChart;
  name: string;
  content: string;
}

export type Panel =
  | ReviewPanel
  | { kind: "invitation"; link: string; code: string | null; qr: string }
  | { kind: "actions"; labels: string[] }
  | { kind: "chat"; lines: [name: string, text: string][]; sentCount: number }
  | { kind: "record"; name: string; content: string }
  | { kind: "progress"; facts: string[]; charts: Chart[] }
  | { kind: "printed"; lines: string[] };

export interface CommandButton {
  kind: string;
  label: string;
  key: string | null;
  /** Null for a command that has its button among the choices. */
  region: "messages" | "controls" | null;
}

export interface AudioSettings {
  voice: boolean;
  audible: boolean;
  listening: "open" | "space" | "off";
  pushToTalkSeconds: number;
  privacyNotice: string | null;
  secure: { url: string; warning: string } | null;
}

export interface Choices {
  /** Identifies this set of options, so that the game can ignore a stale selection. */
  optionListId: number;
  prompt: string | null;
  options: string[];
  emphases: ("primary" | "normal" | "secondary")[];
  /** The intent kind of each option, such as "go_on". */
  kinds: string[];
  /** True if the prompt expects free text. */
  expectsText: boolean;
}

export interface View {
  title: string | null;
  table: Table | null;
  hand: Hand | null;
  claim: ClaimProgress | null;
  lobby: Seat[] | null;
  hasNameForm: boolean;
  choices: Choices | null;
  buttons: CommandButton[];
  panels: Panel[];
  audio: AudioSettings;
}

export interface Catalog {
  locale: string;
  name: string;
  labels: Record<string, string>;
  keys: Record<string, string>;
}

export interface Message {
  id: string;
  lines: { text: string; onButton: boolean }[];
  live: boolean;
  clearsHistory: boolean;
  /** It reports an ask. */
  hasQuestion: boolean;
}

export type ServerEvent =
  | ({ type: "catalog" } & Catalog)
  | { type: "view"; view: Partial<View> }
  | ({ type: "message" } & Message)
  | { type: "clear_messages" | "stop_speech" | "close_microphone" };

export type MicrophoneState =
  "open" | "closed" | "refused" | "blocked" | "missing" | "lost" | "insecure";

export type Request =
  | { type: "typed" | "chatted" | "named"; text: string }
  | { type: "acted"; label: string }
  | { type: "pressed"; kind: string }
  | { type: "chose"; option_list_id: number; index: number }
  | { type: "asked"; card: string; seat?: number }
  | { type: "claimed"; half_suit: number; holders: Record<string, number> }
  | { type: "composing" | "hold"; active: boolean }
  | { type: "talk" }
  | { type: "voice" | "hands_free"; on: boolean }
  | { type: "speaker"; ready: boolean }
  | { type: "microphone"; state: MicrophoneState }
  | { type: "played"; clip: number };
