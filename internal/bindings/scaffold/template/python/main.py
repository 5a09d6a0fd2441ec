from cdktn import App
from greeting import Greeting

app = App()
Greeting(app, "main", "hello")
app.synth()
