# devices: cpu=1,gpu=1
from agents import Agent

Agent().start()
