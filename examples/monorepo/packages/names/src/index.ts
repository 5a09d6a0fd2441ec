import { Pet } from "@acme/providers/random/pet";
import { Construct } from "constructs";

/** A name that is made once, and starts with its service's. */
export class ServiceName extends Construct {
  readonly value: string;

  constructor(scope: Construct, id: string, service: string) {
    super(scope, id);
    this.value = new Pet(this, "pet", { prefix: service }).id;
  }
}
