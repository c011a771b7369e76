# shellcheck shell=bash
start_step "shellcheck"
if install_packages shellcheck; then
  shellcheck .ci/run .ci/steps/*.sh
else
  skip_step "shellcheck, which cannot be installed"
fi
