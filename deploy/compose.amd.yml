# Gives Ollama an AMD GPU. It runs as root in its container, so the devices are all it needs.
services:
  ollama:
    devices: [/dev/kfd, /dev/dri]
    environment:
      # Without a value these are passed on only when set: a wrong override breaks a supported card.
      HSA_OVERRIDE_GFX_VERSION:
      ROCR_VISIBLE_DEVICES:
