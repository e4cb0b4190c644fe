level: info
password: ""
extra: false
webhook: false
host: app.test
