network:
  config: disabled
