
/** @jsii ignore */
export class Ephemeral extends cdktf.TerraformEphemeralResource {
  constructor(scope: Construct, id: string, type: string, config: any) {
    super(scope, id, metaArguments(type, config));
    noteLine(this);
    assign(this, config);
  }
  override toMetadata(): any {
    return marked(this, super.toMetadata());
  }
  protected override synthesizeAttributes(): Values {
    return attributesOf(this);
  }
  protected override synthesizeHclAttributes(): Values {
    return noHcl();
  }
}
