import { App } from "cdktn";
import { Greeting } from "./greeting.js";

const app = new App();
new Greeting(app, "main", "hello");
app.synth();
