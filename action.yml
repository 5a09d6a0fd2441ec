name: Set up tfsynth
description: Installs one version of tfsynth from its release, and puts it on PATH
inputs:
  version:
    description: The version to install, such as 0.3.0
    required: true
  from:
    description: A URL or a folder that has the release's files. By default they come from this repository's release.
  token:
    description: A token that can read this repository's releases
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/install.sh" "$VERSION" "${FROM:-github:$REPOSITORY}" "$RUNNER_TEMP/tfsynth" >>"$GITHUB_PATH"
      env:
        VERSION: ${{ inputs.version }}
        FROM: ${{ inputs.from }}
        REPOSITORY: ${{ github.action_repository }}
        GH_TOKEN: ${{ inputs.token }}
