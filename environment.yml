# The Python peers that the tests and benchmarks compare Gauntlet with.
name: gauntlet
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - stable-baselines3=2.7.1
  - gymnasium<1.3
  - pyarrow
  - onnx
  - onnxruntime
  - onnxscript
  - keras
  - safetensors
  - tensorboard
  - setuptools<81 # TensorBoard imports pkg_resources
  - mosquitto
  - paho-mqtt
  - pandas
  - matplotlib-base
  - scipy
  - scikit-learn
  - nbclient
  - ipykernel
  - pip
  - hatchling
  - mujoco-python
  - pytest
  - ruff
  - mypy
  - golangci-lint
