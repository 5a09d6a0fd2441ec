import { ServiceName } from "@acme/names";
import { RandomProvider } from "@acme/providers/random/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";

const app = new App();
const stack = new TerraformStack(app, "web");
new RandomProvider(stack, "random");
new TerraformOutput(stack, "name", { value: new ServiceName(stack, "service", "web").value });
app.synth();
