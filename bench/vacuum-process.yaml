# The vacuum as an outside system. It needs a Python with numpy and safetensors.
# For another controller: --set system.command.2=late, or the full path of a policy.safetensors.
system:
  kind: process
  command: [python3, vacuum.py, early]
steps: 10000
