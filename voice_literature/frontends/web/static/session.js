// The page's state and the player's actions. Views read its fields and call its methods.

/** @import { QueuedEvent } from "./event-queue.js" */
/** @import { ConnectionState, Platform } from "./platform.d.ts" */
/** @import { Card, Catalog, Message, Request, ServerEvent, View } from "./protocol.d.ts" */

import { AudioController } from "./audio/controller.js";
import { ANNOUNCEMENT_INTERVAL_MS, EventQueue } from "./event-queue.js";

/**
 * The state of the claim form.
 * @typedef {object} ClaimDraft
 * @property {number} halfSuitId
 * @property {boolean} isFixed True if the form has no half-suit selector.
 * @property {Record<string, number>} holders The seat selected for each card code.
 * @property {string} openerId The id of the button that gets focus back on Cancel.
 */

const MAX_MESSAGE_COUNT = 4;
/** Messages that arrive within this interval of each other form one response. */
const RESPONSE_WINDOW_MS = 400;
const STATUS_DURATION_MS = 4000;
/** The requests that the game answers. */
const COMMAND_TYPES = ["typed", "chatted", "named", "pressed", "chose", "asked", "claimed"];

export class Session {
  /** @type {Catalog} */
  catalog = { locale: document.documentElement.lang, name: "", labels: {}, keys: {} };
  /** @type {View | null} */
  view = null;
  /** @type {Message[]} */
  messages = [];
  /** The number of trailing `messages` that form the latest response. */
  responseLength = 0;
  /**
   * The id of the one message in the live region.
   * @type {string | null}
   */
  liveMessageId = null;
  /** @type {ConnectionState} */
  connectionState = "open";
  /** The text of the status line, which reports on the page itself. */
  status = "";
  /**
   * The code of the card for which the opponent picker is open.
   * @type {string | null}
   */
  selectedCard = null;
  /** @type {ClaimDraft | null} */
  claimDraft = null;
  /**
   * The last draft that another player's move closed.
   * @type {ClaimDraft | null}
   */
  #interruptedDraft = null;
  /** The last value of "hold" that was sent on this connection. */
  #reportedHold = false;
  /** True from a command until the game's next view or message. */
  #isAwaitingResponse = false;
  #responseDeadline = 0;
  #statusTimer = 0;
  /** @type {Request | null} */
  #deferredChoice = null;
  #eventQueue = new EventQueue((batch) => this.#applyEvents(batch));
  #transport;

  /**
   * @param {Platform} platform
   * @param {(focusSelector?: string) => void} render Updates the DOM, and focuses `focusSelector`.
   */
  constructor(platform, render) {
    this.platform = platform;
    this.render = render;
    this.#transport = platform.connect({
      onMessage: (event) => this.#receiveEvent(event),
      onAudio: (frame) => this.audio.player.playFrame(frame),
      onState: (state) => this.#setConnectionState(state),
    });
    this.audio = new AudioController(this, (frame) => this.#transport.sendAudio(frame));
  }

  get labels() {
    return this.catalog.labels;
  }

  /** The selector of the text box that the current prompt expects typing in, if there is one. */
  get expectedInputSelector() {
    if (this.view?.hasNameForm) return "#name";
    return this.view?.choices?.expectsText && !this.view.hand ? "#command" : undefined;
  }

  /**
   * Sends `request` to the game. Returns false if the connection is not open, and then tells the
   * player if `request` was a command.
   * @param {Request} request
   */
  send(request) {
    if (COMMAND_TYPES.includes(request.type)) this.#sendDeferredChoice();
    const isSent = this.#transport.send(request);
    if (!COMMAND_TYPES.includes(request.type)) return isSent;
    this.#isAwaitingResponse = true;
    if (!isSent) {
      this.#setStatus(this.labels.unsent);
      return false;
    }
    this.#responseDeadline = 0;
    this.#eventQueue.cancelThrottle();
    this.audio.dismissBlock();
    this.syncHold();
    // After Pause, Enter must resume play, and not press the card or button that had focus.
    const isPause = request.type === "pressed" && request.kind === "wait";
    if (isPause && document.activeElement?.matches("button")) this.render(".go-on");
    return true;
  }

  /** Tells the game whether play must wait: for the claim form, or for suspended audio. */
  syncHold() {
    // The game's claim dialogue waits by itself.
    const hasLocalDraft = this.claimDraft !== null && !this.view?.claim;
    const active = hasLocalDraft || this.audio.isPlaybackBlocked;
    if (active !== this.#reportedHold && this.#transport.send({ type: "hold", active })) {
      this.#reportedHold = active;
    }
  }

  /**
   * Selects option `index` of the set of choices `optionListId`.
   * @param {number} optionListId
   * @param {number} index
   */
  selectChoice(optionListId, index) {
    this.#sendDeferredChoice();
    this.#deferredChoice = { type: "chose", option_list_id: optionListId, index };
    // The first choice may turn the voice on, whose first message needs a speaker that is ready.
    const unlocking = this.audio.player.waitForFirstUnlock();
    if (unlocking) unlocking.then(() => this.#sendDeferredChoice());
    else this.#sendDeferredChoice();
  }

  #sendDeferredChoice() {
    const request = this.#deferredChoice;
    this.#deferredChoice = null;
    if (request && this.send(request) && !this.view?.table) this.messages = [];
  }

  /**
   * Toggles the opponent picker for an askable card. Any other card is sent to the game, which
   * answers why it can't be asked for.
   * @param {Card} card
   */
  selectCard({ face, opponentPrompt }) {
    this.selectedCard = opponentPrompt && this.selectedCard !== face.code ? face.code : null;
    if (!opponentPrompt) this.send({ type: "asked", card: face.code });
    this.render(this.selectedCard ? ".opponent-picker button" : `#card-${face.code}`);
  }

  /**
   * Asks the player at `seat` for the selected card.
   * @param {number} seat
   */
  submitAsk(seat) {
    const card = this.selectedCard;
    if (card && this.send({ type: "asked", card, seat })) this.deselectCard();
  }

  /** Closes the opponent picker, and returns focus to its card. */
  deselectCard() {
    const card = this.selectedCard;
    this.selectedCard = null;
    this.render(`#card-${card}`);
  }

  /**
   * Opens the claim form. Does nothing if the player may not claim now.
   * @param {number | undefined} halfSuitId If undefined, the form has a half-suit selector.
   * @param {string} openerId The id of the button that gets focus back on Cancel.
   */
  openClaimForm(halfSuitId, openerId) {
    const hand = this.view?.hand;
    if (!hand?.claims.length) return;
    const isFixed = halfSuitId !== undefined;
    const isClaimable = hand.claims.some(({ id }) => id === this.#interruptedDraft?.halfSuitId);
    const retained = isClaimable ? this.#interruptedDraft : null;
    const id = halfSuitId ?? retained?.halfSuitId ?? hand.claims[0].id;
    const holders = retained?.halfSuitId === id ? retained.holders : {};
    this.selectedCard = this.#interruptedDraft = null;
    this.claimDraft ??= { halfSuitId: id, isFixed, holders, openerId };
    this.syncHold();
    this.render(".claim :is(select, input, [type=submit])");
  }

  /**
   * Applies `changes` to the draft. A claim that awaits confirmation is resent, so that the game
   * never confirms holders other than those on the form.
   * @param {Partial<ClaimDraft>} changes
   */
  updateClaimDraft(changes) {
    const previous = this.claimDraft;
    if (!previous) return;
    this.claimDraft = { ...previous, ...changes };
    if (this.view?.claim?.isComplete && !this.#sendClaim(this.claimDraft.holders)) {
      this.claimDraft = previous;
    }
    this.render();
  }

  /**
   * Sends the claim. The form stays open while the game asks for confirmation.
   * @param {Record<string, number>} holders The seat for each card code that the player lacks.
   */
  submitClaim(holders) {
    if (!this.#sendClaim(holders) || this.view?.claim) return;
    this.claimDraft = null;
    this.syncHold();
    this.render();
  }

  /** Cancels the claim, and returns focus to the button that opened the form. */
  cancelClaim() {
    if (this.view?.claim) return void this.send({ type: "pressed", kind: "cancel" });
    const openerId = this.claimDraft?.openerId;
    this.claimDraft = null;
    this.syncHold();
    this.render(`#${openerId}`);
  }

  /** @param {Record<string, number>} holders */
  #sendClaim(holders) {
    const draft = this.claimDraft;
    return draft !== null && this.send({ type: "claimed", half_suit: draft.halfSuitId, holders });
  }

  /** Takes the seat back from another tab. */
  reconnect() {
    this.#transport.reconnect();
  }

  /**
   * Shows and announces `text` in the status line for `STATUS_DURATION_MS`.
   * @param {string} text
   */
  showStatus(text) {
    this.#setStatus(text, STATUS_DURATION_MS);
  }

  /**
   * Sets the status line. Unchanged text is removed first, so that it is announced again.
   * @param {string} text
   * @param {number} [durationMs] If omitted, the text stays until the next status.
   */
  #setStatus(text, durationMs) {
    clearTimeout(this.#statusTimer);
    const isRepeated = text !== "" && text === this.status;
    this.status = isRepeated ? "" : text;
    if (isRepeated) {
      const restoreText = () => this.#setStatus(text, durationMs);
      this.#statusTimer = setTimeout(restoreText, ANNOUNCEMENT_INTERVAL_MS);
    } else if (durationMs) {
      this.#statusTimer = setTimeout(() => this.#setStatus(""), durationMs);
    }
    this.render();
  }

  /**
   * Handles an event that does not change the DOM at once, and queues any other.
   * @param {ServerEvent} event
   */
  #receiveEvent(event) {
    if (event.type === "catalog") this.catalog = event;
    else if (event.type === "stop_speech") this.audio.player.stop();
    else if (event.type === "close_microphone") this.audio.closeMicrophone();
    else this.#eventQueue.enqueue(event);
    if (event.type === "view" || event.type === "message") this.#isAwaitingResponse = false;
  }

  /** @param {QueuedEvent[]} batch */
  #applyEvents(batch) {
    const previousInput = this.expectedInputSelector;
    const previousMessage = this.messages.at(-1);
    for (const event of batch) {
      if (event.type === "view")
        this.#setView(/** @type {View} */ ({ ...this.view, ...event.view }));
      else if (event.type === "message") this.#appendMessage(event);
      else if (event.type === "empty_live_region") this.liveMessageId = null;
      else this.messages = [];
    }
    const input = this.expectedInputSelector;
    const message = this.messages.at(-1);
    const namesEnter =
      message !== previousMessage &&
      message?.lines.some(({ text }) => text.includes(this.labels.enter_key));
    // On any other button, Enter would press that button instead of doing what the message says.
    const needsGoOn = namesEnter && document.activeElement?.matches("button") && !this.claimDraft;
    this.render(input !== previousInput && input ? input : needsGoOn ? ".go-on" : undefined);
  }

  /**
   * Appends `message`, unless it is the last message resent after a reconnection.
   * @param {Message} message
   */
  #appendMessage(message) {
    if (message.id === this.messages.at(-1)?.id) return;
    const retained = message.clearsHistory
      ? []
      : this.messages.filter(({ live }) => live === message.live);
    this.liveMessageId = message.live ? message.id : null;
    this.responseLength = performance.now() < this.#responseDeadline ? this.responseLength + 1 : 1;
    this.#responseDeadline = performance.now() + RESPONSE_WINDOW_MS;
    this.messages = [...retained, message].slice(-Math.max(MAX_MESSAGE_COUNT, this.responseLength));
  }

  /**
   * Replaces the view, and brings the selected card and the claim draft into line with it.
   * @param {View} view
   */
  #setView(view) {
    if (view.title !== this.view?.title) {
      // A new screen retains only the response that opened it.
      const isResponding = performance.now() < this.#responseDeadline;
      this.messages = isResponding ? this.messages.slice(-this.responseLength) : [];
    }
    const previous = this.view;
    this.view = view;
    const cards = view.hand?.groups.flatMap((group) => group.cards);
    if (
      !cards?.some(({ face, opponentPrompt }) => opponentPrompt && face.code === this.selectedCard)
    ) {
      this.selectedCard = null;
    }
    this.#syncClaimDraft(view, previous);
    this.audio.applySettings(view.audio);
    this.syncHold();
  }

  /**
   * Mirrors the game's claim dialogue in the form, and closes a form that `view` disallows.
   * @param {View} view
   * @param {View | null} previous
   */
  #syncClaimDraft({ claim, hand }, previous) {
    const draft = this.claimDraft;
    if (claim) {
      if (JSON.stringify(claim) === JSON.stringify(previous?.claim)) return;
      const { halfSuitId, holders } = claim;
      this.claimDraft = { halfSuitId, holders, isFixed: true, openerId: "claim-any" };
    } else if (previous?.claim) {
      this.claimDraft = null;
    } else if (draft && !hand?.claims.some(({ id }) => id === draft.halfSuitId)) {
      this.claimDraft = null;
      this.#interruptedDraft = hand && draft;
      // Deferred, since showing a status renders, and this batch of events is not yet applied.
      if (hand) queueMicrotask(() => this.showStatus(this.labels.claim_interrupted));
    }
  }

  /** @param {ConnectionState} state */
  #setConnectionState(state) {
    const previous = this.connectionState;
    this.connectionState = state;
    if (state === "open") {
      this.audio.resendState();
      this.#reportedHold = false;
      this.syncHold();
      const label = this.#isAwaitingResponse ? "back_unsent" : "back";
      if (previous !== "open") this.showStatus(this.labels[label]);
      return;
    }
    if (state !== "ended") this.audio.player.stop();
    if (state !== "lost") this.audio.closeMicrophone();
    // Play continues in the other tab, so the question shown here would become an older question.
    if (state === "replaced") {
      this.#eventQueue.clear();
      this.messages = [];
    }
    const isUnconfirmed = state === "lost" && this.#isAwaitingResponse;
    this.#setStatus(this.labels[isUnconfirmed ? "unconfirmed" : state]);
  }
}
