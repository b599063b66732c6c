import Policy.Layer
import Policy.Session
import Policy.Zone
