image: images.test/webhook:1
colour: blue
# Without one, a random password is made.
password: ""
certificate:
  authority: sample-ca
  # The Service's name is always among the names.
  otherNames: []
# The shell script of the hook that precedes each change.
prepare: echo prepared
