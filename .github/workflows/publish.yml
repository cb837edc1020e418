name: Publish

# When the owner publishes the drafted release.
on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  npm:
    runs-on: ubuntu-24.04
    steps:
      - run: gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.tgz'
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish the binaries' packages, and then the launcher that depends on them
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          for file in ./pillion-mcp-{darwin,linux,win32}-*.tgz "./pillion-mcp-${GITHUB_REF_NAME#v}.tgz"; do
            # An earlier run may have got this far.
            package=$(tar -xzOf "$file" package/package.json | jq -r '.name + "@" + .version')
            [ -n "$(npm view "$package" version 2>/dev/null)" ] || npm publish --access public "$file"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
