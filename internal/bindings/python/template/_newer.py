"""What only the newer releases of cdktn have. It is apart so that the older ones can use all else."""

import cdktn
import jsii

from ._bridge import jsii_name


class Ephemeral(cdktn.TerraformEphemeralResource, metaclass=jsii.JSIIMeta, jsii_type=jsii_name("Ephemeral")):
    """An ephemeral block."""
