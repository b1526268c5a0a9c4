// Entry point of the served page: the game runs on a server, which also synthesizes its speech.

import { startApp } from "./app.js";
import { openMicrophone } from "./audio/microphone.js";
import { AudioPlayer } from "./audio/player.js";
import { connect } from "./transport.js";

startApp({
  connect,
  createAudioPlayer: (handlers) => new AudioPlayer(handlers),
  openMicrophone,
});
