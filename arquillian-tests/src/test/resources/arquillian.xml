<?xml version="1.0" encoding="UTF-8"?>
<arquillian xmlns="http://jboss.org/schema/arquillian">
  <!-- Tests run in a servlet request, as an application's code does, on any server. Stage configures the container. -->
  <defaultProtocol type="Servlet 5.0"/>
</arquillian>
