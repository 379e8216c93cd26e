# An implementation of the login, for the tests derived from env/transducer/session.dot.
system:
  kind: process
  command: [python3, session.py, --forgetful]
