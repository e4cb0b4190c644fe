users: [bob, eve]
extra: false
level: info
